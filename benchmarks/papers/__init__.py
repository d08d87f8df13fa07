"""The experiments of Soons and Feelders, and of Strijov and Kuznetsov. See README.md here."""
