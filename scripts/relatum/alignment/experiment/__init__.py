"""What participants are shown: the design, its trial lists and its pictures."""
