--!strict
-- What the stats do in a fight. The same rules hold for players, pets and monsters.

local game = require("@tessera")

--- The `data` of a skill or a buff.
type Effect = { stat: string?, resisted_by: string? }

--- The most that dodging or a resistance counts for, so that nobody is untouchable.
local MOST_PERCENT = 75

local function roll(percent: number): boolean
	return math.random(100) <= percent
end

local function strengthened(amount: number, effect: Effect, stats: game.Bonus): number
	return if effect.stat then amount + stats[effect.stat] // 2 else amount
end

local function resisted(damage: number, effect: Effect, victim: game.Entity): number
	local percent = if effect.resisted_by then math.min(victim:stat(effect.resisted_by), MOST_PERCENT) else 0
	return math.ceil(damage * (100 - percent) / 100)
end

game.on_damage("*", function(victim: game.Entity, blow: game.Blow): ...(number | false | string)
	if not victim:has_buff("stunned") and roll(math.min(victim:stat("dodge"), MOST_PERCENT)) then
		return false
	end

	local effect: Effect = game.data("skills", blow.cause) or {}
	local damage = strengthened(blow.damage, effect, blow.stats)
	if roll(blow.stats.critical) then
		return resisted(2 * damage, effect, victim), "critical"
	end
	return resisted(damage, effect, victim)
end)

game.on_pulse("*", function(victim: game.Entity, hit: game.Hit): number
	return resisted(hit.damage, game.data("buffs", hit.cause) or {}, victim)
end)

game.on_heal("*", function(_: game.Entity, healing: game.Healing): number
	return strengthened(healing.heal, game.data("skills", healing.cause) or {}, healing.stats)
end)
