# The monsters' short texts. `collect.texts` replaces any of them by name.

meet_title: Meet the monsters
meet: They differ in two ways.
meet_colour: The colour of the body
meet_angle: The tilt of the stripes in the eye

observe_title: "Round {round} of {blocks}: watch"
observe: Each monster will appear in its home. Try to remember where it lives.
observe_prompt: Watch where each monster lives.

choice_title: "Round {round} of {blocks}: your turn"
choice: Select the house where each monster lives, and then Submit.
choice_prompt: Where does this monster live?
correct: Correct!
incorrect: Incorrect. Select the marked house, where this monster lives.

generalise_title: A new monster has moved in
generalise: >-
  The houses that you know are occupied, and there are two new ones. Select the one where you think
  the new monster lives, and then Submit. You will not be told whether you are right.
generalise_prompt: Where does this new monster live?

submit: Submit
pen: Holding pen
others: Other monsters

# For screen readers
map: The neighbourhood
house: House {number}
monster: A monster
