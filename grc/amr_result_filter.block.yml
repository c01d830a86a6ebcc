id: amr_result_filter
label: AMR Result Filter
category: '[AMR]'
flags: [python]

parameters:
- id: rule
  label: Rule
  dtype: string
  default: label=FM,snr_db>10
- id: center_freq
  label: Centre frequency (Hz)
  dtype: real
  default: '0'

inputs:
- domain: message
  id: result

outputs:
- domain: message
  id: result
  optional: true
- domain: message
  id: freq
  optional: true

templates:
  imports: from gnuradio import amr
  make: amr.result_filter(rule=${rule}, center_freq=${center_freq})
  callbacks:
  - set_rule(${rule})
  - set_center_freq(${center_freq})

documentation: |-
  Passes on the results that meet a rule, such as label=OOK|2FSK,snr_db>10,frequency>433M. The port freq tunes a Frequency Xlating FIR Filter to one such signal until it ends; give the scanner's centre frequency, which is taken off.

file_format: 1
