# A word list in the browser: does a round of choices help more when it is corrected?
# Copy this file and words.csv into a folder, and see `relatum manual task-table`.
datasets:
  words:
    collect:
      participants: 40
      task: words.csv
      title: Learning Swahili words
      conditions: [group]
      questions:
        swahili: {text: "Did you know any Swahili before today?", options: ["no", "yes"]}
        strategy: How did you try to remember the words?
    within: [block, word_length]
    simulate: {participants: 40} # until the first person has finished
