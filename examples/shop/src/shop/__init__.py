"""A basket of goods and its price. All sums are in cents."""
