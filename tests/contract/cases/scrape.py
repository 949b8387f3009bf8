# It reads a site, which its tests start.
TESTED_IN = "scraping/test_fetching.py"
