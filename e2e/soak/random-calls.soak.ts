// The same test, which makes many more calls in a soak.
import '../access/random-calls.spec'
