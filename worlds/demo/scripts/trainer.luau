--!strict
-- The trainer teaches each skill that has a `lesson` in its `data`.

local game = require("@tessera")
local dialogue = require("./lib/dialogue")
local panel = require("./lib/panel")

type Entity = game.Entity
type Lesson = { skill: string, name: string, about: string, level: number, gold: number }

local lessons: { Lesson } = {}
for _, key in game.keys("skills") do
	local skill: any = game.skill(key)
	local terms = skill.data and skill.data.lesson
	if terms then
		local about = skill.description or ""
		table.insert(lessons, { skill = key, name = skill.name, about = about, level = terms.level, gold = terms.gold })
	end
end
table.sort(lessons, function(a: Lesson, b: Lesson)
	return a.level < b.level
end)

--- Why the player cannot take the lesson, in a word or two for its button.
local function obstacle(player: Entity, lesson: Lesson): string?
	if player:knows(lesson.skill) then
		return "Known"
	end
	return if player.level < lesson.level then `Level {lesson.level}` else nil
end

local function view(player: Entity): panel.View
	local rows: { panel.Row } = {}
	for index, lesson in lessons do
		local why = obstacle(player, lesson)
		rows[index] = {
			cells = { lesson.name, lesson.about, if lesson.gold > 0 then { gold = lesson.gold } else "Free" },
			buttons = { { text = why or "Learn", action = "learn", argument = lesson.skill, disabled = why ~= nil } },
		}
	end
	return { title = "Osric's lessons", body = { { rows = rows } } }
end

local function learn(player: Entity, skill: string)
	for _, lesson in lessons do
		if lesson.skill == skill and not obstacle(player, lesson) then
			local take = if lesson.gold > 0 then { gold = lesson.gold } else nil
			local transaction: game.Transaction = { reason = "lesson", take = take, learn = { skill } }
			panel.transact(player, transaction, { success = `You have learned {lesson.name}.` })
		end
	end
end

dialogue.add("trainer", { start = { text = "Your first lesson is free. And if you are ever lost, type /help." } })
panel.add("lessons", { view = view, actions = { learn = learn } })
panel.offer("trainer", "Teach me.", "lessons")
