-- Erases an episode.
--   KEYS[1]  the list of episodes
--   ARGV     the episode's own key, its ID, and the key that counts erasures
redis.call("HDEL", KEYS[1], ARGV[2])
if redis.call("DEL", ARGV[1]) == 1 then redis.call("INCR", ARGV[3]) end
