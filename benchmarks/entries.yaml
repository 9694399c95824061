# For the corpus `entries`: numbers, and strings of letters and digits.
intents:
  Entry:
    data:
      - sentences: ["enter {0..99999:number}", "{action} {code}"]
lists:
  action: {values: [erase, rubout]}
  code: {spelling: {min: 2, max: 10}}
