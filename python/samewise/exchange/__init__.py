"""What two parties need around an exchange: keys, the handoff, fingerprints and audits."""
