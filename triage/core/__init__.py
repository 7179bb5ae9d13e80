"""Words and rules. Nothing here touches a database, the network or the clock."""
