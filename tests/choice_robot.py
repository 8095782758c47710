"""A robot that takes a task from a table, and notes only what a person would see."""

import time

from browsing import Robot

ARROWS = {"←": "ArrowLeft", "→": "ArrowRight", "↑": "ArrowUp", "↓": "ArrowDown"}


class ChoiceRobot(Robot):
    """`answer(trial, item, options)` gives the place to choose, or None to let the time pass."""

    SEES = """() => {
      const shown = (it) => it?.querySelector("img")?.getAttribute("src")
        ?? it?.querySelector("span")?.textContent ?? "";
      const options = [...document.querySelectorAll(".option")];
      const [line, right] = [".line", ".option.right"].map((it) => document.querySelector(it));
      if (!line) return null;
      const what = options[0]?.disabled ? "feedback" : options[0]?.type ? "choose" : "study";
      const keys = options.map((it) => it.querySelector("kbd")?.textContent);
      const item = shown(document.querySelector(".item"));
      return [what, item, options.map(shown), keys, line.textContent, shown(right)];
    }"""
    TICK = 550

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.seen = {}
        self.context.clock.pause_at(time.time() + 60)  # or a slow machine would miss deadlines

    def step(self):
        self.act(int(self.page.get_attribute("body", "data-trial")), *self.page.evaluate(self.SEES))
        return self

    def act(self, trial, what, item, options, keys, line, right):
        seen = self.seen.setdefault(trial, {"item": item, "options": options})
        assert (seen["item"], seen["options"]) == (item, options)
        if what != "choose":
            seen |= {"line": line, "right": right}
            return self.wait(1000)
        if trial not in self.answers:
            place = self.answer(trial, item, options)
            self.answers[trial] = None if place is None else options[place]
            if place is not None and keys[place]:
                self.key(ARROWS.get(keys[place], keys[place].lower()))
            elif place is not None:
                self.press(f".option:nth-child({place + 1})")
        else:
            assert self.answers[trial] is None, "a trial was asked twice"
        return self.wait(1000 if self.answers[trial] is None else 40)
