# The automated alternate billing service of Lennig, "Putting speech recognition to work in the
# telephone network". The caller has dialled a number, {called}, with operator assistance. The steps follow the
# paper; the wording is ours. Any card of 14 digits is taken: check it in a `do` step.
operator: "0"
may_call: [514555XXXX]

steps:
  method:
    ask:
      - {tone: bong}
      - For a collect call, dial one one. To bill another number, or a calling card, dial it now.
    retry: Dial one one for a collect call, or else ten digits for a number, or fourteen for a card.
    expect: {digits: {min: 2, max: 14}}
    by: keys
    next: {"11": collect, XXXXXXXXXX: third_number, XXXXXXXXXXXXXX: card, "*": invalid}
  invalid:
    say: That is not a billing number.
    next: operator

  collect:
    record: [Please say your name., {tone: beep}]
    slot: name
  collect_wait:
    say: Please wait while I see whether the call is accepted.
  ring_collect:
    call: "{called}"
    on_failure: no_answer
  pay_collect:
    ask: [You have a collect call from, {recording: name}, "Will you pay for the call?"]
    retry:
      - [You have a collect call from, {recording: name}, "Please answer yes or no. Will you pay for the call?"]
    expect: yes_no
    slot: accepted
    to: both
    barge_in: false
    next: {yes: go_ahead, no: refused}
  go_ahead:
    say: Thank you. Please go ahead.
    to: both
    next: connect

  third_number:
    set: {billed: "{method}"}
  third_name:
    record: [Please say your name., {tone: beep}]
    slot: name
  third_wait:
    say: Please wait while I see whether the charges are accepted.
  ring_third:
    call: "{billed}"
    on_failure: no_answer
  pay_third:
    ask: [{recording: name}, "wishes to bill a call to your number. Will you pay for the call?"]
    retry:
      - [{recording: name}, "wishes to bill a call to your number. Please answer yes or no. Will you pay?"]
    expect: yes_no
    slot: accepted
    to: both
    barge_in: false
    next: {yes: thank_third, no: refused}
  thank_third:
    say: Thank you.
    to: both
    next: ring_called

  card:
    say: Thank you.
  ring_called:
    call: "{called}"
    on_failure: no_answer
  connect:
    bridge:
  connected:
    hang_up: connected

  refused:
    say: Sorry, the charges were not accepted. Goodbye.
  was_refused:
    hang_up: refused
  no_answer:
    say: Sorry, there is no answer. Goodbye.
  was_unanswered:
    hang_up: no_answer
  operator:
    operator:
