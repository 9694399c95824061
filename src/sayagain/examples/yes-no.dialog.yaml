# One question, with its prompts as recordings, so it needs no synthesiser.
steps:
  question:
    ask: Please say yes or no.
    expect: yes_no
    slot: answer
    timeout: 5
    confirm: never
  thanks:
    say: Thank you. Goodbye.

recordings:
  Please say yes or no.: yes-no/question.ogg
  Thank you. Goodbye.: yes-no/thanks.ogg
  Sorry, I didn't understand.: yes-no/rejected.ogg
  Sorry, I didn't hear anything.: yes-no/no-speech.ogg
  Sorry, that was too long.: yes-no/too-long.ogg
  Sorry, that was too short.: yes-no/too-short.ogg
  Sorry, that is not a valid entry.: yes-no/wrong-keys.ogg
  You can also say repeat, start over, cancel, or operator.: yes-no/help.ogg
  Sorry, I can't help you further. Goodbye.: yes-no/no-operator.ogg
  Cancelled. Goodbye.: yes-no/cancelled.ogg
