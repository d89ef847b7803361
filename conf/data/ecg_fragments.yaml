# Split by recording, which is the only split that says anything about a new patient.
builtin: ecg_fragments
group: record
drop: [fragment, record, rhythm]
audit: rhythm
ordered: true
alarm: [1, 2, 3]
sampling_rate: 250
window: 721
