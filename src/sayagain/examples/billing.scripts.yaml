# sayagain dialog billing.dialog.yaml --test billing.scripts.yaml
the paper's collect call:
  called: "5145550123"
  script:
    - hears: dial one one
    - keys: "11"
    - hears: say your name
    - says: Daniele Archer
    - answer
    - hears: Will you pay for the call?
    - says: what did you say
    - hears: Please answer yes or no
    - says: yeah
    - hears: Please go ahead
  outcome: connected
  slots: {accepted: yes}

a third number refuses:
  called: "5145550123"
  script: [{keys: "5145550199"}, {says: Daniele Archer}, answer, {says: nope}]
  outcome: refused

a calling card:
  called: "5145550123"
  script: [{keys: "51455501991234"}, answer]
  outcome: connected

a number that may not be called:
  called: "9005550123"
  script: [{keys: "51455501991234"}]
  outcome: no_answer

two silences go to the operator:
  script: [silence, silence, {hears: hold for an operator}]
  outcome: operator
