"""What an operator watches: readiness, metrics and logs. None of them holds dialogue or a name."""
