--!strict
-- The built-in monster mind, written again as a script, to measure what scripts cost.

local game = require("@tessera")

type Entity = game.Entity

type Habits = {
	skills: { string },
	--- From this near, all its skills reach.
	reach: number,
	sight: number,
	wander_range: number,
}

local THINK_SECONDS, WANDER_SECONDS = 0.2, 7

local function habits(skills: { string }, sight: number, reach: number?, wander_range: number?): Habits
	return { skills = skills, sight = sight, reach = reach or 1, wander_range = wander_range or 5 }
end

--- As in the demo's monsters.toml.
local MONSTERS: { [string]: Habits } = {
	rat = habits({ "bite" }, 0),
	boar = habits({ "gore", "bite" }, 0),
	wolf = habits({ "bite" }, 4),
	toad = habits({ "venom", "bite" }, 0),
	bandit = habits({ "hack" }, 5),
	town_guard = habits({ "hack" }, 4, 1, 0),
	rat_king = habits({ "bite" }, 0, 1, 1),
	brood_rat = habits({ "bite" }, 0),
	hound = habits({ "bite" }, 0),
	apprentice = habits({}, 0),
	footpad = habits({ "hack" }, 5),
	skeleton = habits({ "hack" }, 6),
	skeleton_archer = habits({ "bone_arrow" }, 8, 7),
	ghoul = habits({ "venom", "bite" }, 6),
	crypt_king = habits({ "grave_quake", "hack" }, 9, 1, 0),
	barrow_guard = habits({ "hack" }, 4, 1, 1),
	barrow_keeper = habits({ "venom", "bite" }, 4, 1, 0),
	barrow_lord = habits({ "hack" }, 6, 1, 0),
}

local function fight(me: Entity, target: Entity, its: Habits)
	local is_in_place = me:distance(target) <= its.reach and me:can_see(target)
	if is_in_place and me.is_moving then
		me:stop()
	end
	for _, skill in its.skills do
		if me:can_cast(skill, target) then
			me:cast(skill, target)
			break
		end
	end
	if not is_in_place then
		me:chase(target)
	end
end

local function look_for_prey(me: Entity, sight: number): Entity?
	for _, player in me:near(sight, "player") do
		if me:can_see(player) then
			return player
		end
	end
	return nil
end

local function wander(me: Entity, range: number)
	local home = me:get("home")
	me:walk_to({ x = home.x + math.random(-range, range), y = home.y + math.random(-range, range) })
end

for kind, its in MONSTERS do
	game.on_spawn(kind, function(me)
		me:set("home", { x = me.x, y = me.y })
	end)

	game.on_think(kind, function(me)
		local target = me.target
		if not target and its.sight > 0 then
			target = look_for_prey(me, its.sight)
			if target then
				me:engage(target)
			end
		end
		if target then
			fight(me, target, its)
		elseif its.wander_range > 0 and math.random() < THINK_SECONDS / WANDER_SECONDS then
			wander(me, its.wander_range)
		end
		return true
	end)
end
