# The order task's short texts. `collect.texts` replaces any of them.
property: dax
example_title: "The pictures differ in {property}"
example_more: "One picture can have more {property} than another. Here, the marked one has more {property}. You will be asked about {property} later."
example_less: "One picture can have less {property} than another. Here, the marked one has less {property}. You will be asked about {property} later."
mark_more: "more {property}"
mark_less: "less {property}"
watch_title: "Round {block} of {blocks}: watch"
watch_text: "All these pairs are in the correct order. Just watch them."
watch: "This pair is in the correct order."
order_title: "Round {block} of {blocks}: judge"
order_text: "Say whether each pair is in the correct order, or reversed."
order: "Is this pair in the correct order?"
right: Correct order
reversed: Reversed
probes_title: "Some questions about {property}"
probes_text: "Answer as it seems to you now. The questions come several times, and the answers may change places."
which_more: "Which picture has more {property}?"
which_less: "Which picture has less {property}?"
top: The top one
bottom: The bottom one
trend: "Think of a pair in the correct order. From left to right, does its {property} rise or fall?"
rises: It rises
falls: It falls
first_key: F
second_key: J
