# The short texts of every study. `collect.texts` replaces any of them by name.

continue: Continue
back: Back
next: Next
finish: Finish
progress: Progress
needs_script: This study needs JavaScript.
preview: "Preview: timings are shortened, and nothing is saved."
simulated: A simulated participant.

# Before the trials
small_title: Your window is too small
small: Please make it larger, or turn your device. It needs {width} × {height} pixels.
small_device: If you cannot, please open this link on a tablet or a computer.
who_title: Have you been here before?
who: Someone has already started this study in this browser. Was that you?
who_same: Yes, that was me
who_other: No, I am someone else
agree: I agree to take part
decline: I do not agree
declined_title: Thank you
declined: You have not taken part, and nothing was recorded.
declined_jatos: You have not taken part. Only your visit and the id in your link were recorded.
return_submission: If you are not taking part, please return your submission on Prolific.
about_title: About you
about: You may leave either of these out.
age: Your age
age_invalid: Please give your age in whole years. You must be {min_age} or older to take part.
gender: Your gender
gender_none: prefer not to say
gender_female: female
gender_male: male
gender_non_binary: non-binary
gender_other: other
starting_title: One moment
starting: The study is starting.
loading: Loading the pictures…
not_loaded: The pictures did not load. Please reload this page.
resume_title: Welcome back
resume: You will carry on where you left off.

# After the trials
questions_title: Before you go
question_required: Please answer this question.
question_range: Please give a number from {low} to {high}.
already_done: You have already taken part.
saving: Saving your answers. Please keep this page open.
saved: Your answers are saved.
preview_over: This was a preview, so nothing was saved.
code: "If you are asked for a completion code, it is: {code}"
close: You can close this page.

# When something goes wrong
offline: Answers cannot be sent just now. They are kept.
unreachable: The study cannot be reached just now. This page will keep trying.
not_saved_title: Your answers cannot be saved
rescue: If this does not change, please save your answers as a file, and send it to the researcher.
rescue_link: Save the file
other_tab_title: Open elsewhere
other_tab: The study has been opened in another tab. Please carry on there.
refused_title: Sorry
refused_full: This study has all the participants that it needs. Thank you for coming.
refused_taken: >-
  This study has already been started with this id, and can be taken only once. To carry on, please
  open it in the browser in which you began.
refused_changed: The study has been changed. Please reload this page.
refused_elsewhere: You have begun this study elsewhere meanwhile. Please reload this page.
refused_withdrawn: Your answers have been removed from this study.
refused_lost: The server does not have all your answers. Please tell the researcher. ({detail})
refused_nowhere: This copy has nowhere to save. Add ?preview to its address to try it.
refused_closed: The study is not accepting answers. Please tell the researcher. ({detail})
error_title: Something went wrong
error: Please allow this site to store data, and reload. ({detail})
