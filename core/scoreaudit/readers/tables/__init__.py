"""Tables as people save them: the one reader behind datasets and hand-rolled logs."""
