"""From JSON values to conversations, with a module for each product that exports them."""
