-- The three modes, the writer's stored choice among them, and the panel that presents them on the first run.
local M = {}

local MODES = {
  { name = "ghost", description = "One suggestion appears in grey, and Tab accepts it." },
  { name = "list", description = "A list of words and corrections opens as you type." },
  { name = "numbered", description = "One digit inserts a word. This saves the most keystrokes." },
}
M.NAMES = vim.tbl_map(function(mode)
  return mode.name
end, MODES)
local PANEL_TIMEOUT_MS = 20000
-- It exists once the panel has been shown, and holds a mode's name once one has been chosen.
local choice_file = vim.fs.joinpath(vim.fn.stdpath("state"), "nextword-mode")

local function format_mode(mode)
  return ("%-9s %s"):format(mode.name, mode.description)
end

local function store_choice(name)
  pcall(vim.fn.mkdir, vim.fs.dirname(choice_file), "p")
  return pcall(vim.fn.writefile, { name }, choice_file)
end

--- The options of setup() that select the mode `name`.
local function build_options(name)
  return { ghost = name == "ghost", list = name == "list", numbered = name == "numbered" }
end

---@param user_options nextword.Options
local function names_mode(user_options)
  return user_options.ghost ~= nil or user_options.list ~= nil or user_options.numbered ~= nil
end

--- The options for the mode: those of `user_options` if it has any, else the stored choice, else ghost text.
---@param user_options nextword.Options
function M.get_options(user_options)
  local _, lines = pcall(vim.fn.readfile, choice_file)
  if not names_mode(user_options) and type(lines) == "table" and vim.list_contains(M.NAMES, lines[1]) then
    return build_options(lines[1])
  end
  return { ghost = not (user_options.list or user_options.numbered), list = false, numbered = false }
end

--- Switch to the mode `name`, or to one that the writer selects, and store the choice.
---@param name? string
function M.select_mode(name)
  if not name then
    return vim.ui.select(MODES, { prompt = "nextword mode:", format_item = format_mode }, function(mode)
      return mode and M.select_mode(mode.name)
    end)
  elseif not vim.list_contains(M.NAMES, name) then
    local message = ("nextword: no mode %q; use %s"):format(name, table.concat(M.NAMES, ", "))
    return vim.notify(message, vim.log.levels.WARN)
  end
  local plugin = require("nextword")
  local is_stored = store_choice(name) and not names_mode(plugin.user_options)
  plugin.setup_interface(vim.tbl_extend("force", plugin.user_options, build_options(name)))
  vim.notify(("nextword: %s mode%s"):format(name, is_stored and "" or ", for this session only"))
end

--- A panel rather than a prompt, because a prompt would take keys that were meant for the text.
local function show_panel()
  local lines = vim.tbl_map(format_mode, MODES)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].bufhidden = "wipe"
  local win = vim.api.nvim_open_win(buf, false, {
    relative = "editor",
    anchor = "SE",
    row = vim.o.lines - 2,
    col = vim.o.columns,
    width = vim.fn.max(vim.tbl_map(string.len, lines)),
    height = #lines,
    title = " Choose with :Nextword mode ",
    border = "rounded",
    style = "minimal",
    focusable = false,
    noautocmd = true,
  })
  vim.defer_fn(function()
    pcall(vim.api.nvim_win_close, win, true)
  end, PANEL_TIMEOUT_MS)
end

---@param group integer
---@param user_options nextword.Options
function M.setup(group, user_options)
  require("nextword.client").call_on_attach(group, function()
    local is_first_run = not names_mode(user_options) and not vim.uv.fs_stat(choice_file)
    if is_first_run and #vim.api.nvim_list_uis() > 0 and store_choice("") then
      show_panel()
    end
  end)
end

return M
