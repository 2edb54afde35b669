--!strict
-- The trainer teaches each skill that has a `lesson` in skills.toml, and gives spent points back.

local game = require("@tessera")
local dialogue = require("./lib/dialogue")
local panel = require("./lib/panel")

type Lesson = { skill: string, name: string, class: string, level: number, gold: number }

local RESET_GOLD = 10

local lessons: { Lesson } = {}
for _, key in game.keys("skills") do
	local skill = assert(game.skill(key))
	local lesson: Lesson? = skill.data and skill.data.lesson
	if lesson then
		lesson.skill, lesson.name = key, skill.name
		table.insert(lessons, lesson)
	end
end
table.sort(lessons, function(a: Lesson, b: Lesson): boolean
	return a.level < b.level
end)

local function view(player: game.Entity): panel.View
	local rows: { panel.Row } = {}
	for _, lesson in lessons do
		if lesson.class == player.kind and not player:knows(lesson.skill) then
			table.insert(rows, {
				cells = { lesson.name, `Level {lesson.level}`, { gold = lesson.gold } },
				buttons = {
					{ text = "Learn", action = "learn", argument = lesson, disabled = player.level < lesson.level },
				},
			})
		end
	end
	local reset: panel.Button = {
		text = `Take back my points for {RESET_GOLD} gold`,
		action = "reset",
		disabled = next(player:bonus("points")) == nil,
	}
	return {
		title = "Training",
		body = { { rows = rows, empty = "I have nothing more to teach you." }, { buttons = { reset } } },
	}
end

-- `lesson` can be trusted: a button's argument never leaves the server, and a disabled button cannot be pressed.
local function learn(player: game.Entity, lesson: Lesson)
	panel.transact(
		player,
		{ reason = "lesson", take = { gold = lesson.gold }, learn = { lesson.skill } },
		{ success = `You have learned {lesson.name}.` }
	)
end

local function reset(player: game.Entity)
	panel.transact(
		player,
		{ reason = "reset", take = { gold = RESET_GOLD }, bonuses = { points = {} } },
		{ success = "You can spend your points again." }
	)
end

dialogue.add("trainer", {
	start = { text = "Lessons cost gold. Pick emberleaf outside the gate, and Tobb will pay you for it." },
})
panel.add("training", { view = view, actions = { learn = learn, reset = reset } })
panel.offer("trainer", "Train me.", "training")
