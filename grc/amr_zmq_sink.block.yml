id: amr_zmq_sink
label: AMR ZMQ JSON Sink
category: '[AMR]'
flags: [python]

parameters:
- id: address
  label: Address
  dtype: string
  default: tcp://127.0.0.1:5556

inputs:
- domain: message
  id: result

asserts:
- ${ len(address) > 0 }

templates:
  imports: from gnuradio import amr
  make: amr.zmq_sink(address=${address})

documentation: |-
  Publishes each result as one JSON object on a ZeroMQ PUB socket. The default address serves only this computer; tcp://*:5556 serves anyone who can reach it.

file_format: 1
