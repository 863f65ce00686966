// One small plan in the shape of each tool's template. All are about the same work.

export const PLANS = {
  cursor: {
    ".cursor/plans/water_timer_1ee4af34.plan.md": `---
name: Water timer
overview: Stop the pump after ten minutes.
todos:
  - id: clock
    content: Add the clock
    status: completed
  - id: valve
    content: "Close the valve: slowly"
    status: in_progress
  - id: bell
    content: Ring a bell
    status: cancelled
---

# Water timer

### Step 1: Add the clock

### Step 2: Close the valve
`,
  },
  claude: {
    "plans/quiet-pump.md": `# Plan: Refactor the pump

## Context

The pump's code is in three places.

## Changes

### 1. Move the clock

### 2. Move the valve

## Verification

1. \`npm run lint\` passes
2. Start \`npm run dev\`, and see that the dial turns
3. \`npm test\`
`,
  },
  codex: {
    ".agent/execplans/timer.md": `# Time the pump

This ExecPlan is a living document.

## Purpose / Big Picture

After this change the pump stops by itself.

## Progress

- [x] (2026-05-02 09:00Z) Add the clock.
- [ ] Close the valve.

## Concrete Steps

From the root:

    gofmt -w pump_test.go
    go test ./...

## Validation and Acceptance

Acceptance is met when:

- The pump stops after ten minutes.
- \`go build ./...\` succeeds, and the dial shows the time.

Milestone verification workflow:

1. Commit once it passes.
`,
  },
  superpowers: {
    "docs/plans/2026-05-02-timer.md": `# Timer Implementation Plan

**Goal:** Stop the pump after ten minutes.

### Task 1: Clock

**Files:**
- Create: \`clock.py\`

- [ ] **Step 1: Write the test**

Run: \`pytest tests/test_clock.py\`
Expected: FAIL with "no module named clock"

- [ ] **Step 2: Write the clock**

Run: \`pytest tests/test_clock.py\`
Expected: PASS, no errors

### Task 2: Tidy up

- [ ] **Step 1: Write the test**

Run:
\`\`\`bash
ruff check .
git commit -m "test: the clock"
\`\`\`
Expected: clean
`,
  },
  kiro: {
    ".kiro/specs/water-timer/requirements.md": `# Requirements Document

## Introduction

This feature stops the pump after ten minutes.

## Requirements

### Requirement 1

#### Acceptance Criteria

1. WHEN ten minutes pass THEN the system SHALL stop the pump
2. WHEN it rains THEN the system SHALL wait
`,
    ".kiro/specs/water-timer/tasks.md": `# Implementation Plan

## Testing

- [x] 1. Add the clock
  - [ ] 1.1 Test it
`,
  },
  speckit: {
    "specs/004-timer/spec.md": `# Feature Specification: Timer

**Input**: User description: "Stop the pump after ten minutes"

## User Scenarios & Testing

**Acceptance Scenarios**:

1. **Given** a running pump, **When** ten minutes pass, **Then** it stops

## Requirements

### Functional Requirements

- **FR-001**: The time MUST be settable

### Key Entities

#### Task

**Constraints**:
- It has one bed

## Success Criteria

- **SC-001**: No bed is flooded

### Assumptions

- There is water

### Non-Functional Constraints

- No new parts

## Review & Acceptance Checklist

- [x] No implementation details
`,
    "specs/004-timer/tasks.md": `# Tasks: Timer

## Phase 1: Setup

**Goal**: Have a clock

- [ ] T001 Add the clock
- [ ] T002 Run \`cargo test\`

## Summary

- **Total Tasks**: 2
`,
  },
  openspec: {
    "openspec/changes/add-timer/proposal.md":
      "## Why\n\nThe pump should stop by itself.\n\n## What Changes\n\n- A timer\n",
    "openspec/changes/add-timer/tasks.md": "## 1. Build\n\n- [ ] 1.1 Add the clock\n",
    "openspec/changes/add-timer/specs/pump/spec.md": `## ADDED Requirements

### Requirement: The pump stops
The pump SHALL stop.

#### Scenario: Time is up
- **WHEN** ten minutes pass
- **THEN** it stops
- **AND** the dial is blank

## REMOVED Requirements

### Requirement: The hand switch
**Reason**: Nobody uses it
`,
  },
  bmad: {
    "docs/stories/3.1.story.md": `# Story 3.1: Timer

## Story

**As a** gardener,

**I want** the pump to stop,

**so that** no bed floods.

## Acceptance Criteria

**AC1: Time is up**
- **Given** a running pump
- **When** ten minutes pass
- **Then** it stops

## Tasks / Subtasks

- [ ] Add the clock

## QA Results

### Acceptance Criteria Verification

- [x] It stopped
`,
  },
};
