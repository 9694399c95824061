# The 100 flight commands of Coler, Plummer, Huff and Hitchcock in their 15 subsets (tables 6 to 8),
# said one at a time. Each subset is a state. The paper gives the subsets and their levels but not
# every move between them, so the moves are a reconstruction. So that every state has a way out,
# "master" is active everywhere here, and the general words also follow digits.
language: en
start_state: master

intents:
  Master:  # subset A
    states: [master]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [autopilot]}
        next_state: autopilot
      - sentences: ["{word}"]
        lists:
          word: {values: [chart]}
        next_state: chart
      - sentences: ["{word}"]
        lists:
          word: {values: [check list, flight plan]}
      - sentences: ["{word}"]
        lists:
          word: {values: [communication]}
        next_state: communication
      - sentences: ["{word}"]
        lists:
          word: {values: [navigation]}
        next_state: navigation
  Autopilot:  # subset B
    states: [autopilot]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [altitude, heading, speed]}
        next_state: setting
      - sentences: ["{word}"]
        lists:
          word: {values: [vertical]}
        next_state: vertical
  Navigation:  # subset C
    states: [navigation]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [arrival time]}
        next_state: arrival_time
      - sentences: ["{word}"]
        lists:
          word: {values: [M.L.S.]}
        next_state: mls
      - sentences: ["{word}"]
        lists:
          word: {values: [nav auto]}
        next_state: nav_auto
      - sentences: ["{word}"]
        lists:
          word: {values: [V.O.R.]}
        next_state: vor
  Digits:  # subset D
    states: [digits]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [zero, one, two, three, four, five, six, seven, eight, nine]}
  Chart:  # subset E
    states: [chart]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [airports, predictor, terrain, velocity]}
        next_state: master
      - sentences: ["{word}"]
        lists:
          word: {values: [map]}
        next_state: map
      - sentences: ["{word}"]
        lists:
          word: {values: [scale]}
        next_state: scale
  Setting:  # subset F
    states: [setting]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [hold, hundred, input, minus, plus, point, reference, select, thousand]}
        next_state: digits
  Vertical:  # subset G
    states: [vertical]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [climb, descend, horizontal, in, out, turn]}
        next_state: master
  Mls:  # subset H
    states: [mls]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [channel, engage, glideslope, off, on]}
        next_state: general
  Vor:  # subset I
    states: [vor]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [course, frequency, I.D.]}
        next_state: digits
  Scale:  # subset J
    states: [scale]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [larger, smaller]}
  Map:  # subset K
    states: [map]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [center, down, east, index, left, north, right, south, up, west]}
  Communication:  # subset L
    states: [communication]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [alpha, beta, delta, gamma]}
        next_state: digits
  NavAuto:  # subset M
    states: [nav_auto]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [by, capture, degrees, fly to, initialize, merge, sector, time, track, waypoint]}
        next_state: general
  ArrivalTime:  # subset N
    states: [arrival_time]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [airspeed, auto, couple, display, emergency, go around, over, set, under, vector]}
        next_state: general
  General:  # subset O
    states: [general, digits]
    data:
      - sentences: ["{word}"]
        lists:
          word: {values: [blank, change, clear, enter, error, execute, go, negative, positive, verify]}
        next_state: master
  MasterPage:  # of subset J
    urgent: true
    next_state: master
    data:
      - sentences: [master]
