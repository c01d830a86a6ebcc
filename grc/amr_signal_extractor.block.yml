id: amr_signal_extractor
label: AMR Signal Extractor
category: '[AMR]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample rate (Hz)
  dtype: real
  default: samp_rate
- id: center_freq
  label: Centre frequency (Hz)
  dtype: real
  default: '0'
- id: rule
  label: Rule
  dtype: string
  default: label=unknown
- id: out_rate
  label: Output rate (Hz, 0 to suit each)
  dtype: real
  default: '0'
- id: folder
  label: Folder for SigMF files
  dtype: string
  default: ''
- id: model
  label: Model (name or file)
  dtype: file_open
  default: field
  hide: part
- id: threshold_db
  label: Weakest SNR (dB)
  dtype: real
  default: '-3'
  hide: part

inputs:
- domain: stream
  dtype: complex

outputs:
- domain: message
  id: pdus
  optional: true
- domain: message
  id: result
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ out_rate >= 0 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.signal_extractor(
        sample_rate=${sample_rate},
        center_freq=${center_freq},
        rule=${rule},
        out_rate=${out_rate},
        folder=${folder},
        model=${model},
        threshold_db=${threshold_db})
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_center_freq(${center_freq})
  - set_rule(${rule})
  - set_threshold_db(${threshold_db})

documentation: |-
  A scanner that also hands over the whole IQ of each signal that meets a rule, from before it began: centred and decimated, as PDUs, and as SigMF files if a folder is given. The port result carries the results of all signals.

file_format: 1
