"""What happens between turns: a tick every five seconds, which makes no model call and commits no StateFrame."""
