"""Fetch the pages of one site, politely and within limits."""
