"""Annual reports: inline XBRL, PDF, HTML and text, singly or in an archive, and a table's column of text."""
