"""What the text of an annual report says and how it says it: style, tone, topics, change and disclosures."""
