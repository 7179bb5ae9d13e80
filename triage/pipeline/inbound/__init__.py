"""Messages that arrive by themselves: the webhook and the mailbox."""
