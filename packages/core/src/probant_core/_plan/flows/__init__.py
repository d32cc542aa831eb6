"""Named lists of steps. They are written out as the plan loads, so nothing later needs to know of them."""
