"""From files, as programs write them and people save them, to rows of text."""
