-- Stores and lists a caller key, unless it is stored already.
--   KEYS[1]  the key's hash of settings
--   ARGV     the list of all keys, the key's ID and its digest, and then its settings as names and values
if redis.call("EXISTS", KEYS[1]) == 1 then return end
redis.call("HSET", ARGV[1], ARGV[2], ARGV[3])
redis.call("HSET", KEYS[1], unpack(ARGV, 4))
