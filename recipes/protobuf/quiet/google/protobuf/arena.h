// coded_stream.cc includes this and uses none of it. The real one needs threads.
