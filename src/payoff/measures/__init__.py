"""Pure array functions that judge predictions, whoever made them."""
