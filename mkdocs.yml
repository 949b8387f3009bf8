site_name: Payoff
site_description: From a raw business table to whom to act on, what it will earn, and whether to believe it
# So that site/index.html can be opened with no server.
use_directory_urls: false
exclude_docs: "*.py"

# Zensical, the successor to this theme, builds the site from this file too.
theme:
  name: material
  # Its fonts would come from the web.
  font: false
  palette:
    primary: teal
    accent: teal
  features: [content.code.copy, navigation.footer, toc.integrate]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start in five minutes: index.md
  - Which command answers my question?: commands.md
  - Worked guides:
      - Churn: guides/churn.md
      - A mailing: guides/mailing.md
      - Fraud: guides/fraud.md
      - A trial: guides/trial.md
      - Deployment: guides/deployment.md
  - Predict and decide:
      - deciding.md
      - training.md
      - evaluating.md
      - segmenting.md
      - tuning.md
      - explaining.md
      - worth.md
      - words.md
      - forecasting.md
  - Find what an action changes:
      - experiments.md
      - uplift.md
      - effects.md
  - Discover patterns:
      - similar.md
      - clustering.md
      - anomalies.md
      - reducing.md
      - baskets.md
      - sequences.md
      - recommending.md
      - links.md
      - text.md
  - Get and check data:
      - reading.md
      - auditing.md
      - preparing.md
      - maps.md
      - scraping.md
  - Put a model to work:
      - serving.md
      - exporting.md
      - monitoring.md
      - scaling.md
      - reviewing.md
      - scikit-learn.md
  - Look up:
      - reference.md
      - methods.md
      - model-file.md
      - benchmarks.md
      - comparison.md
      - architecture.md
