# What autopilot.py understands.
language: en
intents:
  Heading:
    data:
      - sentences: ["[set|fly|turn] heading {0..360:heading} [degrees]"]
  Altitude:
    data:
      - sentences: ["(altitude|climb to|descend to) {500..40000,100:altitude} [feet]"]
  Speed:
    data:
      - sentences: ["[set] speed {80..400:speed} [knots]"]
  Gear:
    threshold: 0.9
    data:
      - sentences: ["gear {gear}"]
  GoAround:
    urgent: true
    data:
      - sentences: ["go around"]
lists:
  gear:
    values: [up, down]
