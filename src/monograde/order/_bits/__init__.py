"""The bit tricks behind `dominance`. Nothing outside `order` imports them."""
