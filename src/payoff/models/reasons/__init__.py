"""Why a row has its score: a contribution from each of the user's columns, adding up to it."""
