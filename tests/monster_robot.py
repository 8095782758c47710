"""A robot that takes the monsters' task."""

from browsing import Robot


class MonsterRobot(Robot):
    """`answer(list, trial)` gives the house to submit."""

    SEES = """() => {
      if (document.querySelector("[data-kind=observe]")) return ["watch"];
      if (document.querySelector(".house.cued:enabled")) return ["correct"];
      return document.querySelector(".house:enabled") && ["choose"];
    }"""
    TICK = 2000

    def act(self, trial, what):
        if what == "choose":
            self.choose(trial)
        elif what == "correct":
            self.press(".house.cued")
        elif self.watched[-1:] != [trial]:
            self.watched.append(trial)
        self.wait(self.TICK if what == "watch" else 40)

    def choose(self, trial):
        assert trial not in self.answers, "a trial was asked twice"
        house = self.answers[trial] = self.answer(self.list, trial)
        if trial % 5 == 0:  # a change of mind
            self.select(f".house:enabled:not([data-option='{house}'])")
        self.select(f".house[data-option='{house}']")
        self.key("Enter") if self.by == "keyboard" else self.press("#submit")

    def select(self, house):
        if self.by == "keyboard":
            self.key(self.page.get_attribute(house, "data-key"))
        else:
            self.press(house)
