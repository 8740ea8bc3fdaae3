"""Scripted agents rebuild a range of a real history, in real git and herdr.

An agent has only its own commit's patch, and that patch may need what has not landed yet. Then:

- Its ticket is blocked by the commits that the patch rests on, as a planner would have it: those
  that wrote a line which it removes, or the lines between which it inserts. To add, delete or
  replace a whole file is also ordered against every other change of that file. An agent that
  finds a blocker's change missing all the same waits for it, and that is counted.
- Changes that only adjoin get no order. They are built side by side, and git finds them in
  conflict. The agent resolves that by making its own edits again on the new base. It keeps the
  others' lines as it finds them there, and fails if one is missing. All that it takes from the
  history is whether its own lines go above or below theirs.
- git can merge two changes cleanly into a text that the history does not have, such as two new
  functions in the other order. No agent would hear of it, so such a pair is ordered too.
"""
