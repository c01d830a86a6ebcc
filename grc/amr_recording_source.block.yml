id: amr_recording_source
label: AMR Recording Source
category: '[AMR]'
flags: [python, throttle]

parameters:
- id: path
  label: File
  dtype: file_open
- id: sample_rate
  label: Sample rate (Hz)
  dtype: raw
  default: None
  hide: ${ 'part' if sample_rate is None else 'none' }
- id: center_freq
  label: Centre frequency (Hz)
  dtype: raw
  default: None
  hide: ${ 'part' if center_freq is None else 'none' }
- id: sample_format
  label: Sample type
  dtype: enum
  options: [None, "'cf32'", "'cf64'", "'cs32'", "'cs16'", "'cs8'", "'cu8'", "'cu16'"]
  option_labels: [From the file, cf32, cf64, cs32, cs16, cs8, cu8, cu16]
  hide: part
- id: repeat
  label: Repeat
  dtype: bool
  default: 'False'
- id: realtime
  label: At its own speed
  dtype: bool
  default: 'True'
- id: channel
  label: Channel
  dtype: raw
  default: None
  hide: ${ 'part' if channel is None else 'none' }
- id: swap_iq
  label: Swap I and Q
  dtype: bool
  default: 'False'
  hide: ${ 'none' if swap_iq else 'part' }
- id: ppm
  label: Oscillator error (ppm)
  dtype: real
  default: '0'
  hide: ${ 'none' if ppm else 'part' }

outputs:
- domain: stream
  dtype: complex

asserts:
- ${ sample_rate is None or sample_rate > 0 }

templates:
  imports: from gnuradio import amr
  make: |-
    amr.recording_source(
        path=${path},
        sample_rate=${sample_rate},
        center_freq=${center_freq},
        sample_format=${sample_format},
        repeat=${repeat},
        realtime=${realtime},
        channel=${channel},
        swap_iq=${swap_iq},
        ppm=${ppm})

documentation: |-
  Plays raw IQ, WAV, SigMF, audio and other SDR programs' recordings. Leave the rate and the frequency at None to take them from the file's metadata or name. It tags its samples with both, so the AMR blocks after it need neither.

file_format: 1
