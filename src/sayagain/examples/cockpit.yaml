# A cockpit grammar that uses all 100 commands of the flight vocabulary in Coler, Plummer, Huff and
# Hitchcock, "Automatic speech recognition research at NASA-Ames Research Center" (table 2).
# The paper lists the words and their groups. The sentences are ours, as are "gear" and the units.
language: en

intents:
  SetHeading:
    data:
      - sentences: ["[<set>] heading {heading} [degrees]"]
  Turn:
    data:
      - sentences:
          - "turn {side} [to] heading {heading}"
          - "turn {side} [by] {1..180:degrees} degrees"
  SetAltitude:
    data:
      - sentences:
          - "[<set>] altitude {altitude} [feet]"
          - "{climb:direction} to {altitude} [feet]"
  SetSpeed:
    data:
      - sentences: ["[<set>] (speed|airspeed) {60..400:knots} [knots]"]
  SetVerticalSpeed:
    data:
      - sentences: ["[<set>] vertical speed {sign} {100..6000,100:feet_per_minute}"]
  Hold:
    data:
      - sentences: ["{mode} hold", "hold {mode}"]
  SetReference:
    data:
      - sentences: ["{mode} reference"]
  Autopilot:
    data:
      - sentences: ["{system} {switch}"]
      - sentences: ["(engage|couple|capture) {system}"]
        slots: {switch: on}
  TuneRadio:
    data:
      - sentences:
          - "[<set>] (communication|frequency) {118..136:megahertz} point {decimals}"
  SelectChannel:
    data:
      - sentences: ["[<set>] communication [channel] {preset}"]
  TuneVor:
    data:
      - sentences: ["[<set>] V.O.R. frequency {108..117:megahertz} point {decimals}"]
  SetCourse:
    data:
      - sentences: ["[<set>] [V.O.R.] (course|track|vector) {heading:course} [degrees]"]
  IdentifyVor:
    data:
      - sentences: ["V.O.R. I.D."]
  TuneMls:
    data:
      - sentences: ["[<set>] M.L.S. channel {500..699:channel}"]
  FlyTo:
    data:
      - sentences: ["(fly to|go to) waypoint {1..99:waypoint}"]
  Merge:
    data:
      - sentences: ["merge sector {1..20:sector}"]
  InitializeNavigation:
    data:
      - sentences: ["initialize navigation"]
  SetArrivalTime:
    data:
      - sentences:
          - "[<set>] arrival time {time}"
          - "arrival time {late:offset} {1..59:minutes}"
  ShowPage:
    data:
      - sentences: ["[display] {page}"]
  ChartLayer:
    data:
      - sentences: ["[chart] {layer} {switch}"]
  MapScale:
    data:
      - sentences: ["(map|scale) {size}"]
  MapMove:
    data:
      - sentences: ["map {direction}"]
  Gear:
    threshold: 0.9
    data:
      - sentences: ["[landing] gear {gear:position}"]
  GoAround:
    urgent: true
    data:
      - sentences: ["go around"]
  Emergency:
    urgent: true
    data:
      - sentences: ["emergency"]
  Entry:
    data:
      - sentences: ["{action}"]

expansion_rules:
  set: "(set|select|input|change)"

lists:
  heading:
    range: {from: 0, to: 360}
  altitude:
    range: {from: 100, to: 45000, step: 100}
  decimals:
    digits: {min: 1, max: 3}
  time:
    digits: {min: 4, max: 4}
  side:
    values: [left, right]
  climb:
    values: [climb, descend]
  sign:
    values:
      - {in: "(plus|positive)", out: 1}
      - {in: "(minus|negative)", out: -1}
  late:
    values: [over, under]
  mode:
    values: [altitude, heading, speed, vertical, horizontal]
  system:
    values:
      - autopilot
      - glideslope
      - {in: "nav auto", out: navigation}
      - {in: "auto speed", out: speed}
      - {in: "M.L.S.", out: mls}
  switch:
    values: [on, off]
  preset:
    values: [alpha, beta, gamma, delta]
  page:
    values: [master, chart, check list, communication, flight plan, navigation, index, time]
  layer:
    values: [airports, predictor, terrain, velocity]
  size:
    values:
      - {in: "(larger|in)", out: larger}
      - {in: "(smaller|out)", out: smaller}
  direction:
    values: [center, up, down, left, right, north, south, east, west]
  gear:
    values: [up, down]
  action:
    values: [enter, execute, verify, clear, blank, error, negative]
