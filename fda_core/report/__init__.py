"""What is handed over: tables for a spreadsheet, the report and the script."""
