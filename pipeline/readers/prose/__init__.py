"""From tags and layout to lines of prose, for whichever format needs it."""
