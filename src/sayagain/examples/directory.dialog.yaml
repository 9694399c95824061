# After the directory of "dial-it" services that Lennig describes: names, numbers and prices.
# His was in French, with 25 words. These services and numbers are made up.
steps:
  welcome:
    say: Welcome to the directory of services.
  topic:
    ask: "Which would you like: weather, sports, lottery, or horoscope?"
    retry: Say weather, sports, lottery or horoscope; or press one to four.
    expect:
      choice:
        weather: [weather, the weather, forecast]
        sports: [sports, scores]
        lottery: [lottery, the lottery]
        horoscope: [horoscope, horoscopes]
    next: {weather: weather, sports: sports, lottery: lottery, horoscope: horoscope}
  weather: {set: {number: "5550141", price: fifty cents}, next: tell}
  sports: {set: {number: "5550142", price: one dollar}, next: tell}
  lottery: {set: {number: "5550143", price: one dollar}, next: tell}
  horoscope: {set: {number: "5550144", price: two dollars}, next: tell}
  tell:
    say: "For {topic}, dial {number}. A call costs {price}."
  more:
    ask: Would you like another service?
    expect: yes_no
    next: {yes: topic, no: goodbye}
  goodbye:
    say: Thank you for calling. Goodbye.
