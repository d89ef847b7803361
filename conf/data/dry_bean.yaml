builtin: dry_bean
