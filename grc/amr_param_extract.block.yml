id: amr_param_extract
label: AMR Parameter Extraction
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
- id: frame_length
  label: Frame length
  dtype: int
  default: '4096'

inputs:
- domain: stream
  dtype: complex
  vlen: ${frame_length}

outputs:
- domain: message
  id: result
  optional: true

asserts:
- ${ sample_rate > 0 }
- ${ frame_length >= 16 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.param_extract(
        sample_rate=${sample_rate},
        center_freq=${center_freq},
        frame_length=${frame_length})

file_format: 1
