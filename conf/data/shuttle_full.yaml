builtin: shuttle_full
