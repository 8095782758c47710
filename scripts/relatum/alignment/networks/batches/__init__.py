"""Many learners at once. A fit imports none of this, so an edit here refits nothing."""
