"""What is known of English words, apart from any sentence."""
