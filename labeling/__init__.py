"""How labels are decided: what to ask next, what the votes amount to, and when to stop."""
